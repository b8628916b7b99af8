package sqltext

import (
	"strconv"
	"strings"
)

// Quantity reads a number with an optional unit, such as 30000 or '1.5 min', in a parameter's own unit.
func Quantity(value, baseUnit string) (amount float64, ok bool) {
	value = strings.TrimSpace(value)
	if whole, err := strconv.ParseInt(value, 0, 64); err == nil {
		return float64(whole), true
	}
	number := strings.TrimRight(value, "dhimnsuBkMGT")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if unit := value[len(number):]; unit != "" {
		return amount * unitSize(unit) / unitSize(baseUnit), err == nil && unitSize(unit) != 0 && unitSize(baseUnit) != 0
	}
	return amount, err == nil
}

func unitSize(unit string) float64 {
	return map[string]float64{
		"us": 0.001, "ms": 1, "s": 1e3, "min": 60e3, "h": 3600e3, "d": 86400e3,
		"B": 1, "kB": 1 << 10, "8kB": 8 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40,
	}[unit]
}
