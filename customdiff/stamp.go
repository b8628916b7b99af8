package customdiff

import (
	"bytes"
	"context"
	"encoding/json"
)

// stamp is a note that the server leaves itself in a plan's private data.
//
// Terraform plans a replacement in two calls, the second as a create, and hands the second the private data of the
// first. No other create has any. So a stamp that arrives with no prior state means, exactly, that the stamped object is
// being replaced. The second call's private data in turn reaches the delete. The server takes the stamp off before the
// SDK sees it, so none is stored in the state.
type stamp struct {
	ID       string   `json:"id,omitempty"`
	Parents  []object `json:"parents,omitempty"`
	Cascades bool     `json:"cascades,omitempty"`
	// Renames are the parents whose identity an update changes.
	Renames []rename `json:"renames,omitempty"`
	// Refusal is the message of a PreventDestroy rule that holds.
	Refusal string `json:"refusal,omitempty"`
	// SkipDelete says that a parent's delete will remove this object.
	SkipDelete bool `json:"skip_delete,omitempty"`
	// CallsDelete says that the resource's own Delete is called all the same.
	CallsDelete bool `json:"calls_delete,omitempty"`
	// Recreates is the condition of a Recreate rule that has fired.
	Recreates string `json:"recreates,omitempty"`
	// Previews is for the second call of a replacement alone.
	Previews *previewNote `json:"previews,omitempty"`

	// Every create adds these. They reach a delete only in a replacement, that of a tainted resource included.
	Replacing bool     `json:"replacing,omitempty"`
	Successor []string `json:"successor,omitempty"`

	// Restoring names the attributes of an update whose parents were replaced, and Blanked those that were planned unknown.
	Restoring []string `json:"restoring,omitempty"`
	Blanked   []string `json:"blanked,omitempty"`
}

// previewNote says what the first call has done about a resource's Preview rules, which it names by position.
type previewNote struct {
	// PriorState is the token under which the ledger has the state that the second call does not get.
	PriorState string `json:"prior_state"`
	// Due are the rules whose conditions held, and Done those that have been shown the replacement.
	Due  []int `json:"due,omitempty"`
	Done []int `json:"done,omitempty"`
}

// rename has the keys of the new identity rather than their values, which only the Update may come to know.
type rename struct {
	From object   `json:"from"`
	Keys []string `json:"keys"`
}

// asReplacement turns the stamp of a replacement's first call into that of its second.
func (st stamp) asReplacement(successor []string) stamp {
	return stamp{
		ID: st.ID, Parents: st.Parents, Cascades: st.Cascades, SkipDelete: st.SkipDelete, CallsDelete: st.CallsDelete,
		Recreates: st.Recreates, Replacing: true, Successor: successor,
	}
}

func (st stamp) leavesDeleteToParent() bool { return st.Replacing && st.SkipDelete }

type envelope struct {
	Stamp   stamp  `json:"_customdiff"`
	Private []byte `json:"private,omitempty"`
}

func (st stamp) isEmpty() bool {
	return len(st.Parents)+len(st.Restoring)+len(st.Successor) == 0 && st.Refusal == "" && st.Recreates == "" && !st.SkipDelete && st.Previews == nil
}

func (st stamp) onto(private []byte) ([]byte, error) {
	if st.isEmpty() {
		return private, nil
	}
	return json.Marshal(envelope{st, private})
}

// unstamp splits private data into its stamp, if any, and the SDK's part.
func unstamp(private []byte) (stamp, []byte) {
	var opened envelope
	if !bytes.HasPrefix(private, []byte(`{"_customdiff":`)) || json.Unmarshal(private, &opened) != nil {
		return stamp{}, private
	}
	return opened.Stamp, opened.Private
}

type stampKey struct{}

func stampFrom(ctx context.Context) stamp {
	st, _ := ctx.Value(stampKey{}).(stamp)
	return st
}
