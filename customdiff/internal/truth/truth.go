package truth

// Truth is three-valued. In this order, "and" is min and "or" is max.
type Truth uint8

// Maybe stands for "not known until apply".
const (
	No Truth = iota
	Maybe
	Yes
)

// Of converts a bool.
func Of(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// Not leaves Maybe as it is.
func (t Truth) Not() Truth { return Yes - t }
