package network

import "slices"

// Angles finds the ops that turn positions into sines and cosines, as a rotary embedding does. They must stay in
// float32 when a model is converted: at position 2,000, float16 has an angle wrong by up to half a radian.
func Angles(ops []*Op) map[*Op]bool {
	learned := map[*Op]bool{}
	for _, op := range ops {
		learned[op] = slices.ContainsFunc(op.Inputs, func(v *Value) bool {
			return v != nil && v.Type.IsFloat() && (v.Stored != nil && v.Rank() > 1 || learned[v.maker])
		})
	}
	angles := map[*Op]bool{}
	for _, op := range slices.Backward(ops) {
		if op.Name == "sin" || op.Name == "cos" {
			angles[op] = !learned[op]
		}
		for _, input := range op.Inputs {
			if angles[op] && input != nil && input.Type.IsFloat() {
				angles[input.maker] = true
			}
		}
	}
	return angles
}
