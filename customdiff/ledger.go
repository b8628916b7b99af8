package customdiff

import (
	"sync"
)

// object names a parent.
type object struct {
	Kind     string   `json:"kind"`
	Identity []string `json:"identity"`
}

func (o object) key() string { return describeCall(o.Kind, o.Identity...) }

type replacement struct {
	id       string
	cascades bool
	// applied is set once the parent has been deleted: what follows is the apply's own round of planning.
	applied bool
}

// ledger is what one configured provider has seen happen to parents, in one plan or one apply.
type ledger struct {
	mu       sync.RWMutex
	replaced map[string]replacement
	renamed  map[string][]string
}

func newLedger() *ledger {
	return &ledger{replaced: map[string]replacement{}, renamed: map[string][]string{}}
}

// recordReplacement also files each parent under its identity less the last part, for AllIfEmpty.
func (l *ledger) recordReplacement(st stamp, applied bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, parent := range st.Parents {
		entry := replacement{id: st.ID, cascades: st.Cascades || st.SkipDelete, applied: applied}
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
