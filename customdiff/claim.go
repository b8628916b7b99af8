package customdiff

import (
	"context"
	"errors"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// A Claimer is something that a resource lays claim to, such as a range of addresses. T is the claimer's own type.
// Claims are shared between goroutines, so nothing may change one after it has been made.
type Claimer[T any] interface {
	// Scope groups the claims that can conflict.
	Scope() string
	// Conflict returns the error message for a claim that cannot stand beside an earlier one, or "". It must return ""
	// for an equal claim, because a resource that is replaced is planned twice.
	Conflict(earlier T) string
}

// Claim lets the resources of one run know of each other. It records the source's values, on create, on update and on no
// change alike, and fails the plan with the first conflict between one of those values and an earlier claim of the same
// type and scope. The error is on the line of key, or of the resource if key is "". While the source is unknown it waits
// for the apply. A resource that is being destroyed claims nothing: see [AddClaim]. It needs [NewServer].
//
// A run is one plan or one apply of one provider configuration. An apply plans again only the resources that it creates
// or updates, each just before its turn, so the claims of all other resources are missing from it.
func Claim[T Claimer[T]](key string, claims Source[[]T]) schema.CustomizeDiffFunc {
	return When().then(action{name: describeCall("Claim", key), served: true, bind: func(s *scope) (effect, error) {
		if key != "" {
			if _, err := s.resolve(key); err != nil {
				return nil, err
			}
		}
		get, err := claims.bind(s)
		return func(s *scope, condition truth.Truth) (bool, error) {
			if condition != truth.Yes || s.call.rehearsal {
				return false, nil
			}
			made, _, err := get(s)
			if err != nil {
				return false, err
			}
			if conflict := recordClaims(s.call.ledger, made); conflict != "" {
				return true, s.errorAt(key, errors.New(conflict))
			}
			return false, nil
		}, err
	}}).run
}

// AddClaim is [Claim] for a [PreviewFunc], which also runs for a destroy. It records the claim, and returns its first
// conflict with an earlier one, or "". Without [NewServer] it does nothing.
func AddClaim[T Claimer[T]](ctx context.Context, claim T) (conflict string) {
	if l, ok := ctx.Value(ledger.Key{}).(*ledger.Ledger); ok {
		return recordClaims(l, []T{claim})
	}
	return ""
}

// recordClaims records all the claims, and returns the first conflict.
func recordClaims[T Claimer[T]](l *ledger.Ledger, claims []T) (conflict string) {
	for _, claim := range claims {
		earlier := l.RecordClaim(ledger.ClaimGroup{Claimer: reflect.TypeFor[T](), Scope: claim.Scope()}, claim)
		for i := 0; i < len(earlier) && conflict == ""; i++ {
			conflict = claim.Conflict(earlier[i].(T))
		}
	}
	return conflict
}

// Claimed returns a copy of the claims of type T that [Claim] has recorded in a scope up to this moment of the run, oldest
// first, and with repeats. A claim that is still unknown is not among them. It is safe for concurrent use.
//
// ctx is the context of a rule's callback, of a [PreviewFunc], or of Create, Update or Delete under [NewServer].
// With any other context it returns nil.
func Claimed[T Claimer[T]](ctx context.Context, scope string) []T {
	l, ok := ctx.Value(ledger.Key{}).(*ledger.Ledger)
	if !ok {
		return nil
	}
	var claims []T
	for _, claim := range l.ClaimsOf(ledger.ClaimGroup{Claimer: reflect.TypeFor[T](), Scope: scope}) {
		claims = append(claims, claim.(T))
	}
	return claims
}
