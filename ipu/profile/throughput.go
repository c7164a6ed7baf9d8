package profile

// Throughput is the latest run that counted samples, over all replicas.
type Throughput struct {
	Samples          int     `json:"samples"`
	SamplesPerSecond float64 `json:"samplesPerSecond"` // 0 if the run took no cycles
}

// Rate is the samples a second, or 0 if none were counted.
func (p *Profile) Rate() float64 {
	if p.Throughput == nil {
		return 0
	}
	return p.Throughput.SamplesPerSecond
}
