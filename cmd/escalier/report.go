package main

import (
	"bytes"
	"os"
	"path/filepath"

	"escalier/config"
	"escalier/internal/pipeline"
	"escalier/internal/web"
)

// checkReport fails before the work rather than after it if the report cannot be written. It leaves
// an earlier report as it is.
func checkReport(settings *config.Settings, input string) error {
	path := settings.ReportFile
	if err := refuseOverwrite("report", path, input); err != nil {
		return err
	}
	if filepath.Clean(path) == filepath.Clean(settings.Assignments) {
		return config.Invalid("report", "%s is also the file of assignments", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return file.Close()
}

func writeReport(path, input string, report *web.Report, p *pipeline.Pipeline) error {
	title := filepath.Base(input)
	if input == "-" {
		title = "standard input"
	}
	var page bytes.Buffer
	if err := report.Write(&page, title, p); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o666)
}
