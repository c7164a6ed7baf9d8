package views

import "frepl/ipu/key"

// form adds to a key how v is made, but not of which variables.
func (v View) form(k key.Key) key.Key {
	return v.source.form(k.Int(v.offset, int(v.DType)).List(v.Shape).Int(v.strides...))
}

// Identity is equal for views that were made alike from the same variables.
func (v View) Identity() key.Key {
	if !v.Exists() {
		return key.Key{}
	}
	k := v.form(key.Key{})
	if c, ok := v.source.base().(*concatenation); ok {
		return k.With(c.walked().ids)
	}
	return k.Int(v.source.base().(*Variable).ID)
}

// Placing is equal for views whose elements lie on the same tiles and repeat alike.
func (v View) Placing() key.Key { return v.PlacingFrom(0) }

// PlacingFrom is Placing, with the tiles counted from the given one.
func (v View) PlacingFrom(tile int) key.Key {
	k := v.form(key.Key{})
	v.EachVariable(func(variable *Variable) { k = k.With(variable.Layout().KeyFrom(tile)) })
	return k
}
