package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// The kinds of parent, as messages name them. An object that names no database lives in the provider's, and finds its
// parents there by name alone.
const (
	databaseKind  = "database"
	schemaKind    = "schema"
	roleKind      = "role"
	functionKind  = "function"
	extensionKind = "extension"
	serverKind    = "server"

	// These have no children. They are parents so that their Delete learns of its successor.
	accessKind       = "access"
	indexKind        = "index"
	rowSecurityKind  = "row security"
	publicationKind  = "publication"
	subscriptionKind = "subscription"
	settingKind      = "setting"
	labelKind        = "security label"

	localSchemaKind = "local schema"
)

// inDatabase is for what DROP DATABASE takes along.
func inDatabase() schema.CustomizeDiffFunc {
	return customdiff.ChildOf(databaseKind, "database").DeletedWithParent().Replace()
}

// inDatabaseThatStateMayLack is inDatabase for a resource whose state from cyrilgdn/postgresql has no database until its refresh.
// The SDK would plan that as unknown, which replaces the resource.
func inDatabaseThatStateMayLack() schema.CustomizeDiffFunc {
	return customdiff.All(customdiff.When(customdiff.Not(customdiff.Creating()), customdiff.Not(customdiff.Configured("database"))).Keep("database"), inDatabase())
}

// inDatabaseWithData is inDatabase for what may take data along when it is dropped.
func inDatabaseWithData() schema.CustomizeDiffFunc {
	return customdiff.ChildOf(databaseKind, "database").DeletedWithParent().RejectUnknown().Replace()
}

func inSchema() customdiff.Relationship { return customdiff.ChildOf(schemaKind, "database", "schema") }

// heldByRole is for what goes when a role is cleared and dropped.
func heldByRole(key string) schema.CustomizeDiffFunc {
	return customdiff.ChildOf(roleKind, key).DeletedIfParentCascades().Replace()
}

// ownedBy is for what must outlive its owner.
func ownedBy(key string) schema.CustomizeDiffFunc {
	return customdiff.ChildOf(roleKind, key).Movable().Restore()
}

func inProviderDatabase(rule schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return customdiff.When(customdiff.Holds("it is in the provider's database", func(_ context.Context, plan *customdiff.Values, s *resource.Session) (bool, error) {
		return customdiff.Get[string](plan, customdiff.Prior("database")) == s.Server().Database, nil
	})).Then(rule)
}

// accessAt is for an attribute that names where a resource's access is. The access stays with that object, whatever has its name.
func accessAt(key string, kind statement.Kind) resource.Named {
	return resource.Named{Key: key, Kind: kind, EvenIfTaken: true}
}
