package sqltext

import "testing"

func TestQuantity(t *testing.T) {
	for _, c := range []struct {
		reason, value, baseUnit string
		want                    float64
		ok                      bool
	}{
		{"a bare number is in the parameter's unit", "-1", "ms", -1, true},
		{"a parameter may have no unit", "1.5e3", "", 1500, true},
		{"a leading zero means octal", "010", "", 8, true},
		{"a last hexadecimal digit is not the unit for days", "0x1d", "s", 29, true},
		{"a fraction and spaces are allowed", " 1.5 min ", "ms", 90000, true},
		{"a unit may be smaller than the parameter's", "2500us", "ms", 2.5, true},
		{"a day has 1440 minutes", "1d", "min", 1440, true},
		{"memory units are powers of 1024", "1GB", "kB", 1048576, true},
		{"a parameter may count pages", "1MB", "8kB", 128, true},
		{"units are case-sensitive", "1gb", "kB", 0, false},
		{"m is no unit", "1m", "ms", 0, false},
		{"a parameter without a unit takes none", "1s", "", 0, false},
		{"a unit needs a number", "ms", "ms", 0, false},
		{"nothing is no number", "", "ms", 0, false},
	} {
		if got, ok := Quantity(c.value, c.baseUnit); ok != c.ok || ok && got != c.want {
			t.Errorf("%s: got %v and %t", c.reason, got, ok)
		}
	}
}
