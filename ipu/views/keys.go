package views

import "frepl/ipu/key"

// mix adds v's form to a key, and leaves its variables to name.
func (v View) mix(k key.Key, name func(key.Key, *Variable) key.Key) key.Key {
	k = k.Int(v.offset, int(v.DType)).List(v.Shape).Int(v.strides...)
	if variable := v.Variable(); variable != nil {
		return name(k, variable)
	}
	c := v.source.(composite)
	k = c.mix(k)
	for _, part := range c.inner() {
		k = part.mix(k, name)
	}
	return k
}

// Identity is equal for views that were made alike from the same variables.
func (v View) Identity() key.Key {
	if !v.Exists() {
		return key.Key{}
	}
	return v.mix(key.Key{}, func(k key.Key, variable *Variable) key.Key { return k.Int(variable.ID) })
}

// Placing is equal for views whose elements lie on the same tiles and repeat alike.
func (v View) Placing() key.Key { return v.PlacingFrom(0) }

// PlacingFrom is Placing, with the tiles counted from the given one.
func (v View) PlacingFrom(tile int) key.Key {
	if variable := v.Variable(); variable != nil {
		return v.mix(variable.Layout().KeyFrom(tile), func(k key.Key, _ *Variable) key.Key { return k })
	}
	order := map[*Variable]int{}
	return v.mix(key.Key{}, func(k key.Key, variable *Variable) key.Key {
		if order[variable] == 0 {
			order[variable] = len(order) + 1
		}
		return k.With(variable.Layout().KeyFrom(tile)).Int(order[variable])
	})
}
