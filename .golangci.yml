version: "2"

run:
  relative-path-mode: cfg
  build-tags: [release]

linters:
  default: none
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errcheck
    - errname
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - govet
    - ineffassign
    - intrange
    - makezero
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - reassign
    - revive
    - staticcheck
    - unconvert
    - unparam
    - unused
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        sdk:
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: this module is built on terraform-plugin-sdk/v2
        toolkit:
          files: ["${base-path}/customdiff/**", "!$test"]
          deny:
            - pkg: github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider
              desc: the toolkit serves any provider
            - pkg: github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal
              desc: the toolkit serves any provider
            - pkg: github.com/jackc
              desc: the toolkit knows nothing of PostgreSQL
        portable:
          files: ["${base-path}/customdiff/portable/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        postgres:
          files: ["${base-path}/internal/postgres/**", "${base-path}/internal/connect/**", "!$test"]
          deny:
            - pkg: github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider
              desc: imports point from the provider to this package
            - pkg: github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff
              desc: this package knows nothing of plans
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: this package has no Terraform types
            - pkg: github.com/hashicorp/terraform-plugin-go
              desc: this package has no Terraform types
            - pkg: github.com/hashicorp/go-cty
              desc: this package has no Terraform types
        connections:
          files: ["${base-path}/internal/postgres/*.go", "!$test"]
          deny:
            - pkg: github.com/jackc
              desc: only the executor has connections
            - pkg: github.com/cenkalti
              desc: only the executor retries
            - pkg: time
              desc: only the executor waits
        planners:
          files:
            - "${base-path}/internal/postgres/*_plan.go"
            - "${base-path}/internal/postgres/acl/**"
            - "${base-path}/internal/postgres/sqltext/**"
            - "${base-path}/internal/postgres/statement/**"
            - "!$test"
          deny:
            - pkg: context
              desc: a planner is a pure function
            - pkg: crypto/rand
              desc: a planner is a pure function
            - pkg: github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor
              desc: a planner is a pure function
            - pkg: github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast
              desc: a planner plans the same way for a preview and for an apply
        scaffolding:
          files: ["${base-path}/provider/**", "${base-path}/internal/postgres/**", "${base-path}/internal/connect/**", "${base-path}/main.go", "!$test"]
          deny:
            - pkg: github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing
              desc: test scaffolding is not part of the product
        provider:
          files: ["${base-path}/provider/**", "${base-path}/main.go", "!$test"]
          deny:
            - pkg: github.com/jackc
              desc: SQL belongs in internal/postgres
            - pkg: github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff
              desc: use this module's customdiff
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^schema\.ResourceDiff$
          msg: use a customdiff rule; if none fits, add one to the toolkit
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - path-except: ^provider/
        linters: [forbidigo]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/terraformproviderpostgresql/terraform-provider-postgresql]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
