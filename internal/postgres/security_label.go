package postgres

import (
	"context"
	"slices"
	"strings"
)

// SecurityLabel is one provider's label on an object of the provider's database, or on a server-wide one.
type SecurityLabel struct {
	Provider, ObjectType, ObjectName, Label string
}

// LabelledTypes lists the kinds of object that take a label.
func LabelledTypes() []string {
	return strings.Split("aggregate,column,database,domain,event trigger,foreign table,function,language,large object,materialized view,"+
		"procedure,publication,role,routine,schema,sequence,subscription,table,tablespace,type,view", ",")
}

// LabelledType returns the entry of LabelledTypes that a user's spelling means, or "".
func LabelledType(spelling string) string {
	name := strings.TrimPrefix(strings.Join(strings.Fields(strings.ToLower(spelling)), " "), "procedural ")
	if !slices.Contains(LabelledTypes(), name) {
		return ""
	}
	return name
}

type labelled struct {
	// Identity is the object's name as SQL, quoted by the server.
	Identity, Owner string
	Label           *string
}

// findLabelled takes the object's name as one identifier if there is such an object, and else as a qualified name.
func (c *Client) findLabelled(ctx context.Context, l SecurityLabel) (labelled, error) {
	kind, name, arguments := LabelledType(l.ObjectType), l.ObjectName, []string(nil)
	if slices.Contains([]string{"aggregate", "function", "procedure", "routine"}, kind) {
		name, arguments, _ = SplitSignature(name)
	}
	for _, parts := range [][]string{{name}, SplitName(name)} {
		addressKind := kind
		switch kind {
		case "column":
			addressKind = "table column"
		case "type", "domain":
			addressKind, parts = "type", []string{identifier(parts...)}
		}
		found, err := read[labelled](ctx, c, c.options.Database, query(`
			SELECT (pg_catalog.pg_identify_object(a.classid, a.objid, a.objsubid)).identity,
				(SELECT pg_catalog.pg_get_userbyid(d.refobjid) FROM pg_catalog.pg_shdepend d
					WHERE d.classid = a.classid AND d.objid = a.objid AND d.deptype = 'o' LIMIT 1) AS owner,
				(SELECT label FROM pg_catalog.pg_seclabel WHERE (classoid, objoid, objsubid, provider) = (a.classid, a.objid, a.objsubid, $4::text)
					UNION ALL SELECT label FROM pg_catalog.pg_shseclabel WHERE (classoid, objoid, provider) = (a.classid, a.objid, $4)) AS label
			FROM pg_catalog.pg_get_object_address($1, $2, $3) a`, addressKind, textArray(parts), textArray(arguments), l.Provider).onUserPath())
		if !isUsersMistake(err) && (kind != "database" || !hasCode(err, codeNoDatabase)) {
			return first(found, err, kind, l.ObjectName)
		}
	}
	return labelled{}, notFound(kind, l.ObjectName)
}

// ReadSecurityLabel returns the label, or ErrNotFound.
func (c *Client) ReadSecurityLabel(ctx context.Context, like SecurityLabel) (string, error) {
	found, err := c.findLabelled(ctx, like)
	switch {
	case err != nil:
		return "", err
	case found.Label == nil:
		return "", notFound("a label on", like.ObjectName)
	}
	return *found.Label, nil
}

// SetSecurityLabel puts a label on an object, over any that it has.
func (c *Client) SetSecurityLabel(ctx context.Context, l SecurityLabel) error {
	return c.relabel(ctx, l, literal(l.Label))
}

// DropSecurityLabel removes a label.
func (c *Client) DropSecurityLabel(ctx context.Context, l SecurityLabel) error {
	return c.relabel(ctx, l, "NULL")
}

func (c *Client) relabel(ctx context.Context, l SecurityLabel, value string) error {
	found, err := c.findLabelled(ctx, l)
	if err != nil {
		return err
	}
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		if err := tx.join(ctx, found.Owner); err != nil {
			return err
		}
		tx.exec("SECURITY LABEL FOR " + identifier(l.Provider) + " ON " + LabelledType(l.ObjectType) + " " + found.Identity + " IS " + value)
		return nil
	})
}
