package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// Object names a parent.
type Object struct {
	Kind     string   `json:"kind"`
	Identity []string `json:"identity"`
}

func (o Object) key() string { return o.Kind + "\x00" + strings.Join(o.Identity, "\x00") }

// Name is the last part of the identity, which a child's reference holds.
func (o Object) Name() string { return o.Identity[len(o.Identity)-1] }

// ClaimGroup names the claims that can conflict.
type ClaimGroup struct {
	Claimer reflect.Type
	Scope   string
}

// Scoped is a Claimer of any type.
type Scoped interface{ Scope() string }

// Replacement is what children need to know of a parent that is being replaced.
type Replacement struct {
	ID       string
	Cascades bool
	// Applied is set once the parent has been deleted: what follows is the apply's own round of planning.
	Applied bool
	// Created is set if all that is known is that a parent of this identity is new. Under create_before_destroy, an apply
	// knows no more than that of a replacement.
	Created bool
	// TakeWarnings returns, once, the warnings of a preview that Terraform has dropped. It is nil if applied or created is set.
	TakeWarnings func() []*tfprotov5.Diagnostic
}

// Ledger is what one configured provider has seen of its resources, in one plan or one apply.
type Ledger struct {
	mu       sync.RWMutex
	replaced map[string]Replacement
	// renamed has the renames that are planned, and renamesApplied those whose Update has succeeded.
	renamed, renamesApplied map[string][]string
	// The lists of claims only grow, so a part that was handed out can be read without the lock.
	claims map[ClaimGroup][]Scoped
	// states has the prior states that the second call of a replacement may need for a preview.
	states map[string]*tfprotov5.DynamicValue

	// Applying is set once the run has applied any change.
	Applying atomic.Bool
}

// Key is the context key of the ledger.
type Key struct{}

// New returns the ledger of a run that has seen nothing yet.
func New() *Ledger {
	return &Ledger{
		replaced: map[string]Replacement{}, renamed: map[string][]string{}, renamesApplied: map[string][]string{},
		claims: map[ClaimGroup][]Scoped{}, states: map[string]*tfprotov5.DynamicValue{},
	}
}

// RecordReplacement also files each parent under its identity less the last part, for AllIfEmpty.
func (l *Ledger) RecordReplacement(st Stamp, entry Replacement) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, parent := range st.Parents {
		entry.ID, entry.Cascades = st.ID, st.Cascades || st.SkipDelete
		l.replaced[parent.key()] = entry
		delete(l.renamed, parent.key())
		// A child of all of them outlives any one.
		parent.Identity, entry.Cascades = parent.Identity[:max(len(parent.Identity)-1, 0)], false
		l.replaced[parent.key()] = entry
	}
}

// RecordCreate never hides a replacement.
func (l *Ledger) RecordCreate(parent Object, applied bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, key := range []string{parent.key(), Object{parent.Kind, parent.Identity[:len(parent.Identity)-1]}.key()} {
		if earlier, found := l.replaced[key]; !found || earlier.Created && !earlier.Applied {
			l.replaced[key] = Replacement{Created: true, Applied: applied}
		}
	}
}

// RecordRename notes a rename that is planned.
func (l *Ledger) RecordRename(from Object, to []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renamed[from.key()] = to
}

// HasReplacements lets most plans skip the look-up of their parents.
func (l *Ledger) HasReplacements() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.replaced) > 0
}

// ReplacementOf takes the prior identity of a parent.
func (l *Ledger) ReplacementOf(parent Object) (Replacement, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	found, ok := l.replaced[parent.key()]
	return found, ok
}

// RenameOf returns the identity that is planned for a parent, or nil if that does not change.
func (l *Ledger) RenameOf(parent Object) []string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.renamed[parent.key()]
}

// RecordAppliedRename notes a rename whose Update has succeeded.
func (l *Ledger) RecordAppliedRename(from Object, to []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renamesApplied[from.key()] = to
}

// HasAppliedRenames lets most deletes skip the look-up of their parents.
func (l *Ledger) HasAppliedRenames() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.renamesApplied) > 0
}

// AppliedRenameOf returns the identity that a parent has now, or nil if it has not been renamed.
func (l *Ledger) AppliedRenameOf(parent Object) []string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.renamesApplied[parent.key()]
}

// RecordClaim returns the claims that came before, so that of two concurrent claims one always sees the other.
func (l *Ledger) RecordClaim(group ClaimGroup, claim Scoped) (earlier []Scoped) {
	l.mu.Lock()
	defer l.mu.Unlock()
	earlier = l.claims[group]
	l.claims[group] = append(l.claims[group], claim)
	return earlier
}

// ClaimsOf returns the claims so far, oldest first. The caller must not change the list.
func (l *Ledger) ClaimsOf(group ClaimGroup) []Scoped {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.claims[group]
}

// RememberState returns a token that depends on the state alone, so that equal plans are saved alike.
func (l *Ledger) RememberState(state *tfprotov5.DynamicValue) (token string) {
	digest := sha256.Sum256(state.MsgPack)
	token = hex.EncodeToString(digest[:])
	l.mu.Lock()
	defer l.mu.Unlock()
	l.states[token] = state
	return token
}

// RememberedState returns nil for a token that this run has not made.
func (l *Ledger) RememberedState(token string) *tfprotov5.DynamicValue {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.states[token]
}
