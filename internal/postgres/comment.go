package postgres

// comment sets the comment of an object, such as `ROLE "picker"`. The server takes an empty one as none.
func (tx *transaction) comment(object, from, to string) {
	if from != to {
		tx.exec("COMMENT ON " + object + " IS " + literal(to))
	}
}
