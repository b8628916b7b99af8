package acctest_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

// TestSmoke uses nothing that Terraform 0.13 lacks, and installs the provider as a user does.
func TestSmoke(t *testing.T) {
	e := acctest.New(t, acctest.Installed(), acctest.Superuser())
	e.RequireServer(13)
	e.Case("slot-lost-logical")
	e.Converge()
	e.Drift()
	e.Plan().Expect(acctest.Changes{"postgresql_replication_slot.feed": acctest.Replace}).Converge()
	e.Expect("postgres", "SELECT wal_status FROM pg_replication_slots", "reserved")
	e.Destroy()
	e.Expect("postgres", "SELECT count(*) FROM pg_replication_slots", "0")
}
