package kernel

// Keeper gives n words that pack has filled, now or for an earlier call with the same operand.
// It gives nil if the operand is not worth keeping in that form.
type Keeper func(n int, pack func([]uint32)) []uint32

// Sequel is work on rows of a result, which is best done while they are still in the cache.
// It is called once for each row, with workers as in Pool.For.
type Sequel func(worker, begin, end int)

// runOnAll is for a result that is already complete.
func (then Sequel) runOnAll(p *Pool, rows, cols int) {
	if then != nil {
		p.For(rows, ceilDiv(copyGrain/2, max(1, cols)), then)
	}
}
