package console

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestEditorCommand(t *testing.T) {
	spaced := filepath.Join(t.TempDir(), "O'Neil's editor.exe")
	if err := os.WriteFile(spaced, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		system, setting string
		want            []string
	}{
		{"windows", `C:\Tools\edit.exe -n`, []string{`C:\Tools\edit.exe`, "-n"}},
		{"windows", `"C:\My Tools\edit.exe" --in=D:\x\`, []string{`C:\My Tools\edit.exe`, `--in=D:\x\`}},
		{"windows", `'C:\My Tools\edit.exe' --wait`, []string{`C:\My Tools\edit.exe`, "--wait"}},
		{"windows", spaced, []string{spaced}},
		{"darwin", spaced, []string{spaced}},
		{"darwin", `/My\ Tools/edit -w`, []string{"/My Tools/edit", "-w"}},
	} {
		if got, err := editorCommand(c.setting, c.system); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("on %s, %s gives %q (%v)", c.system, c.setting, got, err)
		}
	}
}
