package files

import (
	"encoding/json"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"frepl/internal/fault"
)

// LoadLocated is Load, and also reads all the files that the index of a sharded model names.
// Locate gives the path to read in place of each file's own.
func LoadLocated(path string, locate func(string) string, o Options, maxBytes int) (Contents, error) {
	switch {
	case !strings.HasSuffix(strings.ToLower(path), ".safetensors.index.json"):
		return Load(locate(path), o, maxBytes)
	case !o.isZero():
		return Contents{}, onlyForTables(path)
	}
	return loadShards(path, locate, maxBytes)
}

func loadShards(path string, locate func(string) string, maxBytes int) (Contents, error) {
	var index struct {
		Shards map[string]string `json:"weight_map"` // the file of each tensor
	}
	_, err := load(locate(path), 0, func(file *io.SectionReader, _ *budget) (Contents, error) {
		if file.Size() > maxSafetensorsHeader || json.NewDecoder(file).Decode(&index) != nil || len(index.Shards) == 0 {
			return Contents{}, fault.New(`an index must be JSON whose "weight_map" gives the file of each tensor`)
		}
		return Contents{}, nil
	})
	if err != nil {
		return Contents{}, err
	}

	var all Contents
	memory := newBudget(maxBytes)
	for _, shard := range slices.Compact(slices.Sorted(maps.Values(index.Shards))) {
		if !filepath.IsLocal(shard) {
			return Contents{}, fault.New("%s names the shard %s, but shards must lie in its folder", path, quote(shard))
		}
		contents, err := load(locate(filepath.Join(filepath.Dir(path), shard)), 0,
			func(file *io.SectionReader, _ *budget) (Contents, error) { return readSafetensors(file, memory) })
		if err != nil {
			return Contents{}, err
		}
		for _, array := range contents.Arrays {
			if named, listed := index.Shards[array.Name]; !listed || named != shard {
				return Contents{}, fault.New("%s has the tensor %s, which %s does not put there",
					shard, quote(array.Name), path).
					WithNote("the shards may come from different saves")
			}
			delete(index.Shards, array.Name)
		}
		all.Arrays = append(all.Arrays, contents.Arrays...)
	}
	if missing := slices.Sorted(maps.Keys(index.Shards)); len(missing) > 0 {
		return Contents{}, fault.New("%s puts the tensor %s in %s, which lacks it",
			path, quote(missing[0]), index.Shards[missing[0]])
	}
	return all, nil
}
