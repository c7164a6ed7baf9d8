package cycles

// Dropout draws a mask and applies it in one pass. Around that, the tile saves its random state, sets the seed, and
// puts the state back.
func Dropout(width int) Loop {
	const vertex = 150 // published
	return Loop{Supervisor: vertex + SetSeed + 2*SwapSeeds, Rate: Rate{Cycles: 2, Elements: width}}
}
