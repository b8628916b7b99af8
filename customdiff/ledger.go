package customdiff

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// object names a parent.
type object struct {
	Kind     string   `json:"kind"`
	Identity []string `json:"identity"`
}

func (o object) key() string { return describeCall(o.Kind, o.Identity...) }

// name is the last part of the identity, which a child's reference holds.
func (o object) name() string { return o.Identity[len(o.Identity)-1] }

// claimGroup names the claims that can conflict.
type claimGroup struct {
	claimer reflect.Type
	scope   string
}

// scoped is a Claimer of any type.
type scoped interface{ Scope() string }

type replacement struct {
	id       string
	cascades bool
	// applied is set once the parent has been deleted: what follows is the apply's own round of planning.
	applied bool
	// takeWarnings returns, once, the warnings of a preview that Terraform has dropped. It is nil if applied is set.
	takeWarnings func() []*tfprotov5.Diagnostic
}

// ledger is what one configured provider has seen of its resources, in one plan or one apply.
type ledger struct {
	mu       sync.RWMutex
	replaced map[string]replacement
	// renamed has the renames that are planned, and renamesApplied those whose Update has succeeded.
	renamed, renamesApplied map[string][]string
	// The lists of claims only grow, so a part that was handed out can be read without the lock.
	claims map[claimGroup][]scoped
	// states has the prior states that the second call of a replacement may need for a preview.
	states map[string]*tfprotov5.DynamicValue

	// applying is set once the run has applied any change.
	applying atomic.Bool
}

type ledgerKey struct{}

func newLedger() *ledger {
	return &ledger{
		replaced: map[string]replacement{}, renamed: map[string][]string{}, renamesApplied: map[string][]string{},
		claims: map[claimGroup][]scoped{}, states: map[string]*tfprotov5.DynamicValue{},
	}
}

// recordReplacement also files each parent under its identity less the last part, for AllIfEmpty.
func (l *ledger) recordReplacement(st stamp, entry replacement) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, parent := range st.Parents {
		entry.id, entry.cascades = st.ID, st.Cascades || st.SkipDelete
		l.replaced[parent.key()] = entry
		delete(l.renamed, parent.key())
		// A child of all of them outlives any one.
		parent.Identity, entry.cascades = parent.Identity[:max(len(parent.Identity)-1, 0)], false
		l.replaced[parent.key()] = entry
	}
}

func (l *ledger) recordRename(from object, to []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renamed[from.key()] = to
}

func (l *ledger) hasReplacements() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.replaced) > 0
}

func (l *ledger) replacementOf(parent object) (replacement, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	found, ok := l.replaced[parent.key()]
	return found, ok
}

func (l *ledger) renameOf(parent object) []string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.renamed[parent.key()]
}

func (l *ledger) recordAppliedRename(from object, to []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renamesApplied[from.key()] = to
}

func (l *ledger) hasAppliedRenames() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.renamesApplied) > 0
}

func (l *ledger) appliedRenameOf(parent object) []string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.renamesApplied[parent.key()]
}

// recordClaim returns the claims that came before, so that of two concurrent claims one always sees the other.
func (l *ledger) recordClaim(group claimGroup, claim scoped) (earlier []scoped) {
	l.mu.Lock()
	defer l.mu.Unlock()
	earlier = l.claims[group]
	l.claims[group] = append(l.claims[group], claim)
	return earlier
}

func (l *ledger) claimsOf(group claimGroup) []scoped {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.claims[group]
}

// rememberState returns a token that depends on the state alone, so that equal plans are saved alike.
func (l *ledger) rememberState(state *tfprotov5.DynamicValue) (token string) {
	digest := sha256.Sum256(state.MsgPack)
	token = hex.EncodeToString(digest[:])
	l.mu.Lock()
	defer l.mu.Unlock()
	l.states[token] = state
	return token
}

func (l *ledger) rememberedState(token string) *tfprotov5.DynamicValue {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.states[token]
}
