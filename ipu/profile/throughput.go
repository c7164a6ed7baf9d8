package profile

// Throughput is the latest run that counted samples, over all replicas.
type Throughput struct {
	Samples          int     `json:"samples"`
	SamplesPerSecond float64 `json:"samplesPerSecond"` // 0 if the run took no cycles
}
