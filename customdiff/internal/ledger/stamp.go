package ledger

import (
	"bytes"
	"context"
	"encoding/json"
)

// Stamp is a note that the server leaves itself in a plan's private data.
//
// Terraform plans a replacement in two calls, the second as a create, and hands the second the private data of the
// first. No other create has any. So a stamp that arrives with no prior state means, exactly, that the stamped object is
// being replaced. The second call's private data in turn reaches the delete. The server takes the stamp off before the
// SDK sees it, so none is stored in the state.
type Stamp struct {
	ID       string   `json:"id,omitempty"`
	Parents  []Object `json:"parents,omitempty"`
	Cascades bool     `json:"cascades,omitempty"`
	// Renames are the parents whose identity an update changes.
	Renames []Rename `json:"renames,omitempty"`
	// Creates are the parents that a create makes, as far as the plan knows their identities.
	Creates []Rename `json:"creates,omitempty"`
	// Refusal is the message of a PreventDestroy rule that holds.
	Refusal string `json:"refusal,omitempty"`
	// SkipDelete says that a parent's delete will remove this object.
	SkipDelete bool `json:"skip_delete,omitempty"`
	// CallsDelete says that the resource's own Delete is called all the same.
	CallsDelete bool `json:"calls_delete,omitempty"`
	// Recreates is the condition of a Recreate rule that has fired.
	Recreates string `json:"recreates,omitempty"`
	// Identity is that of the object to recreate, which Terraform does not give to the delete.
	Identity []byte `json:"identity,omitempty"`
	// Previews is for the second call of a replacement alone.
	Previews *PreviewNote `json:"previews,omitempty"`

	// Every create adds these. They reach a delete only in a replacement, that of a tainted resource included.
	Replacing bool     `json:"replacing,omitempty"`
	Successor []string `json:"successor,omitempty"`

	// Restoring names the attributes of an update whose parents were replaced, and Blanked those that were planned unknown.
	Restoring []string `json:"restoring,omitempty"`
	Blanked   []string `json:"blanked,omitempty"`
}

// PreviewNote says what the first call has done about a resource's Preview rules, which it names by position.
type PreviewNote struct {
	// PriorState is the token under which the ledger has the state that the second call does not get.
	PriorState string `json:"prior_state"`
	// Due are the rules whose conditions held, and Done those that have been shown the replacement.
	Due  []int `json:"due,omitempty"`
	Done []int `json:"done,omitempty"`
}

// Rename has the keys of the new identity rather than their values, which only the Update may come to know.
type Rename struct {
	From Object   `json:"from"`
	Keys []string `json:"keys"`
}

// AsReplacement turns the stamp of a replacement's first call into that of its second.
func (st Stamp) AsReplacement(successor []string) Stamp {
	return Stamp{
		ID: st.ID, Parents: st.Parents, Cascades: st.Cascades, SkipDelete: st.SkipDelete, CallsDelete: st.CallsDelete,
		Recreates: st.Recreates, Identity: st.Identity, Replacing: true, Successor: successor,
	}
}

// LeavesDeleteToParent reports whether a parent's delete removes the old half of this replacement.
func (st Stamp) LeavesDeleteToParent() bool { return st.Replacing && st.SkipDelete }

type envelope struct {
	Stamp   Stamp  `json:"_customdiff"`
	Private []byte `json:"private,omitempty"`
}

func (st Stamp) isEmpty() bool {
	return len(st.Parents)+len(st.Creates)+len(st.Restoring)+len(st.Successor) == 0 && st.Refusal == "" && st.Recreates == "" && !st.SkipDelete && st.Previews == nil
}

// Onto wraps the SDK's private data, unless the stamp has nothing to say.
func (st Stamp) Onto(private []byte) ([]byte, error) {
	if st.isEmpty() {
		return private, nil
	}
	return json.Marshal(envelope{st, private})
}

// Unstamp splits private data into its stamp, if any, and the SDK's part.
func Unstamp(private []byte) (Stamp, []byte) {
	var opened envelope
	if !bytes.HasPrefix(private, []byte(`{"_customdiff":`)) || json.Unmarshal(private, &opened) != nil {
		return Stamp{}, private
	}
	return opened.Stamp, opened.Private
}

// StampKey is the context key of the stamp.
type StampKey struct{}

// StampFrom returns an empty stamp outside the server.
func StampFrom(ctx context.Context) Stamp {
	st, _ := ctx.Value(StampKey{}).(Stamp)
	return st
}
