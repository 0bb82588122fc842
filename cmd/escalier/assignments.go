package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"strconv"
	"strings"

	"escalier/clustering"
	"escalier/config"
	"escalier/internal/pipeline"
)

// maxCachedCells bounds the memory for sensor ids that are already quoted.
const maxCachedCells = 1 << 16

// An assignmentsFile is the CSV file of cluster --assignments.
type assignmentsFile struct {
	file  *os.File
	out   *bufio.Writer
	cells map[string]string
}

func createAssignments(path, input string) (*assignmentsFile, error) {
	if err := refuseOverwrite("assignments", path, input); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriterSize(file, 64<<10)
	_, err = out.WriteString("row,window,sensor,cluster,outlier,score\n")
	return &assignmentsFile{file, out, map[string]string{}}, err
}

// refuseOverwrite fails if the output that a setting names is the input file.
func refuseOverwrite(key, output, input string) error {
	outputInfo, outputErr := os.Stat(output)
	inputInfo, inputErr := os.Stat(input)
	if outputErr == nil && inputErr == nil && os.SameFile(outputInfo, inputInfo) {
		return config.Invalid(key, "%s is the input, which would be overwritten", output)
	}
	return nil
}

func (f *assignmentsFile) write(window *pipeline.Closed) error {
	for i := range window.Assignments {
		a := window.Assignment(i)
		line := append(strconv.AppendInt(f.out.AvailableBuffer(), a.Offset, 10), ',')
		line = append(strconv.AppendInt(line, a.Window, 10), ',')
		line = append(append(line, f.cell(a.Sensor)...), ',')
		if a.Cluster != clustering.NoCluster {
			line = strconv.AppendInt(line, int64(a.Cluster), 10)
		}
		line = append(strconv.AppendBool(append(line, ','), a.Outlier), ',')
		line = append(strconv.AppendFloat(line, float64(a.Score), 'g', -1, 32), '\n')
		if _, err := f.out.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// cell quotes a sensor id for CSV. One that a spreadsheet would run as a formula gets a leading
// apostrophe, which keeps it text.
func (f *assignmentsFile) cell(sensor string) string {
	cell, ok := f.cells[sensor]
	if ok || sensor == "" {
		return cell
	}
	text := sensor
	if _, err := strconv.ParseFloat(text, 64); err != nil && strings.ContainsAny(text[:1], "=+-@\t\r") {
		text = "'" + text
	}
	var quoted bytes.Buffer
	_ = csv.NewWriter(&quoted).WriteAll([][]string{{text}}) // Writing to memory cannot fail.
	if len(f.cells) == maxCachedCells {
		clear(f.cells)
	}
	f.cells[sensor] = strings.TrimSuffix(quoted.String(), "\n")
	return f.cells[sensor]
}

func (f *assignmentsFile) close() error { return errors.Join(f.out.Flush(), f.file.Close()) }
