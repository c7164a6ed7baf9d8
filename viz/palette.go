package viz

import "frepl/viz/text"

var (
	spot       = text.Style{Color: text.White, Background: text.Magenta, Bold: true} // the fullest tile
	scopeStyle = text.Style{Color: text.Violet}

	computeStyle  = text.Style{Color: text.Teal}
	exchangeStyle = text.Style{Color: text.Blue}
	syncStyle     = text.Style{Color: text.Amber}
	linkStyle     = text.Style{Color: text.Violet}
	hostStyle     = text.Style{Color: text.Magenta}
)

// shade is one level of a quantity. Its twin is a near colour that keeps touching tiles apart.
type shade struct {
	color, twin text.Color
	glyph       string // without colour
}

// ramp is the shades from least to most.
type ramp [5]shade

var (
	// warmRamp is for quantities where more is worse. Red is left out: it means "does not fit".
	warmRamp = ramp{{68, 67, "○"}, {37, 36, "◔"}, {71, 70, "◑"}, {178, 179, "◕"}, {208, 209, "●"}}
	// coolRamp is for a share, where an even spread is good and should not look like a warning.
	coolRamp = ramp{{143, 186, "○"}, {107, 150, "◔"}, {35, 78, "◑"}, {37, 80, "◕"}, {32, 39, "●"}}
)

// ownerColors are backgrounds for black text. Their number is prime, so that the tiles of a
// regular grid seldom match their neighbours.
var ownerColors = [...]text.Color{110, 215, 114, 218, 186, 146, 80, 174, 149, 183, 180}

// heatColors rise steadily in lightness.
var heatColors = [...]text.Color{54, 55, 61, 67, 31, 37, 36, 72, 78, 113, 149, 185, 227}
