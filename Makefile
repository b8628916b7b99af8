VERSION   ?= 0.1.0
TESTFLAGS ?=
BENCH     ?=

NAME     := terraform-provider-postgresql
PLATFORM  = $(shell go env GOOS)_$(shell go env GOARCH)
PLUGINS   = $(HOME)/.terraform.d/plugins/registry.terraform.io/terraformproviderpostgresql/postgresql/$(VERSION)/$(PLATFORM)
TOOLS    := .tools/bin
LINTER   := $(TOOLS)/golangci-lint
MODULE   := github.com/terraformproviderpostgresql/$(NAME)
TOOLKIT  := $(MODULE)/customdiff
PACKAGES := ./... ./customdiff/...
# Outside the workspace the toolkit has the oldest Go and SDK that it supports.
OLDEST   := cd customdiff && GOWORK=off GOTOOLCHAIN=go1.23.12 GOFLAGS=-trimpath CGO_ENABLED=0
SDK_V1   := cd examples/sdkv1 && GOWORK=off
GOTEST   := go test -count=1 -timeout=30m -parallel=4 -ldflags='-s -w' $(TESTFLAGS)

.PHONY: help build install test test-race test-acceptance test-matrix test-release vet lint pin pin-check docs docs-check demo demo-scenarios bench clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the provider into bin/
	go build -ldflags='-s -w -X main.version=$(VERSION)' -o bin/$(NAME) .

install: build ## Put the provider where terraform init finds it
	mkdir -p '$(PLUGINS)'
	install bin/$(NAME) '$(PLUGINS)/$(NAME)_v$(VERSION)'

test: ## Run every test, against real Terraform and PostgreSQL (TESTFLAGS='-run Slot')
	$(OLDEST) $(GOTEST) ./...
	$(SDK_V1) $(GOTEST) ./...
	$(GOTEST) $(PACKAGES)

test-race: ## Run the unit tests of the toolkit and of internal/postgres under the race detector
	$(GOTEST) -race -short ./customdiff/... ./internal/postgres/...

test-acceptance: ## Run the tests that depend on the server (TEST_POSTGRES=18 TEST_ADMIN=managed TEST_TERRAFORM=opentofu)
	$(GOTEST) ./provider/... ./internal/postgres/...

test-matrix: ## Run them on PostgreSQL 12, 15 and 18 with both admins, three imitated services, Terraform 1.5 and 1.15, and OpenTofu; smoke-test 0.13
	@unset TF_ACC_TERRAFORM_PATH TEST_POSTGRES_BIN; failed=; \
	run() { echo "== $$*"; env "$$@" || failed="$$failed\n  $$*"; }; \
	for postgres in 12 15 18; do for admin in superuser managed; do \
		run TEST_POSTGRES=$$postgres TEST_ADMIN=$$admin $(MAKE) -s test-acceptance; \
	done; done; \
	for service in rds supabase neon; do \
		run TEST_POSTGRES=18 TEST_ADMIN=$$service $(MAKE) -s test-acceptance; \
	done; \
	for terraform in terraform=1.5 terraform=1.15 opentofu; do \
		run TEST_TERRAFORM=$$terraform $(GOTEST) ./provider/... ./internal/testing/toolkit; \
	done; \
	run TEST_TERRAFORM=terraform=0.13 $(GOTEST) -run '^TestSmoke$$' ./internal/testing/acctest; \
	[ -z "$$failed" ] || { printf 'Failed:%b\n' "$$failed"; exit 1; }

test-release: ## Install the zip and the module as users do, and go through PgBouncer (needs goreleaser and pgbouncer)
	$(GOTEST) -tags=release -run '^Test(Release|PgBouncer)' ./internal/testing/release ./provider

vet: ## Run go vet
	go vet -tags=release $(PACKAGES)
	$(SDK_V1) go vet ./...

lint: $(LINTER) ## Run golangci-lint on all code, tests included
	$< run $(PACKAGES)
	$(SDK_V1) '$(abspath $<)' run --config '$(CURDIR)/.golangci.yml'

pin: ## Have go.mod require the toolkit as it is committed, which go install needs
	export GOWORK=off GOPRIVATE=$(MODULE) GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0='url.file://$(CURDIR).insteadOf' GIT_CONFIG_VALUE_0=https://$(MODULE); \
	old=$$(awk '$$1 == "$(TOOLKIT)" { print $$2 }' go.mod); \
	go get $(TOOLKIT)@$$(git log -1 --format=%H -- customdiff) && go mod tidy && new=$$(go list -m -f '{{.Version}}' $(TOOLKIT)) && \
	GOWORK= go work edit -dropreplace=$(TOOLKIT)@$${old:-$$new} -replace=$(TOOLKIT)@$$new=./customdiff

pin-check: ## Fail if the toolkit differs from the commit that go.mod requires
	go test -count=1 -tags=release -run '^TestToolkitPin' ./internal/testing/release

docs: $(TOOLS)/tfplugindocs ## Generate the reference in docs/ from the schema and examples/
	go run ./internal/cmd/docs -generator '$<'

docs-check: $(TOOLS)/tfplugindocs ## Fail if that reference is stale
	go run ./internal/cmd/docs -generator '$<' -check

demo: ## Watch a lost slot and a whole database get replaced, on a throwaway server
	@go run ./internal/cmd/demo

demo-scenarios: ## Watch the toolkit's scenarios in the example provider
	@go run ./examples/provider/demo

bench: ## Time this provider beside cyrilgdn/postgresql (BENCH=-help for the choices)
	@go run ./internal/cmd/bench $(BENCH)

clean: ## Remove what the other targets built or installed in the checkout
	for link in .tools/postgresql*; do [ ! -L $$link ] || rm -rf "$$(readlink $$link)"; done
	rm -rf bin dist .tools

$(TOOLS)/golangci-lint: tools/go.mod
	GOWORK=off go build -C tools -ldflags='-s -w' -o '../$@' github.com/golangci/golangci-lint/v2/cmd/golangci-lint
	@touch '$@'

$(TOOLS)/tfplugindocs: tools/go.mod
	GOWORK=off go build -C tools -ldflags='-s -w' -o '../$@' github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs
	@touch '$@'
