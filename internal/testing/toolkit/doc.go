// Package toolkit tests customdiff under real Terraform, and on what only the newest SDK has. These tests are outside the
// toolkit's module, because whatever that module requires can raise the versions of a provider that imports it.
package toolkit
