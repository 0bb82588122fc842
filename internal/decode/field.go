package decode

import (
	"slices"
	"strconv"
	"strings"
)

// Bounds on the tree of fields, since the keys of a map can be anything.
const (
	maxPathLength = 512
	maxFields     = 16 << 10
)

// A field is a place in a record, with its use worked out when it was first met.
type field struct {
	key string
	// path joins the keys from the record's root, and name those from the reading's.
	path, name string
	depth      int
	// held tells that the field lies in a reading's object, and indexed that it lies in a list
	// that is not one of readings.
	held, indexed bool

	// feature is the field's column in a reading, or -1.
	feature int
	uses    []use
	// plain tells that the field is a feature, and that any finite number there is its value.
	plain bool
	// branch tells that readings or named fields lie below it.
	branch bool
	// wanted tells that the field, or something below it, may have a use.
	wanted bool
	// holder tells that an object here is a reading, and lists that one in a list here is.
	holder, lists bool

	children map[string]*field
	items    *field
	// Records of one producer repeat their order of keys: first and next foretell it.
	first, next *field
}

// A use puts a field's value in a slot, unless one of a higher rank is there.
type use struct{ slot, rank int }

// named outranks any field that only has a usual name.
const named = 1 << 14

// begin returns the root of the tree, for a new record.
func (l *layout) begin() *field {
	if l.root == nil || l.fields > maxFields {
		l.root, l.fields = &field{feature: -1, wanted: true, lists: true}, 0
	}
	return l.root
}

// child returns the field under key. after is the child before it in this record, if any.
func (l *layout) child(parent, after *field, key []byte) *field {
	foretold := &parent.first
	if after != nil {
		foretold = &after.next
	}
	if f := *foretold; f != nil && f.key == string(key) {
		return f
	}
	*foretold = l.find(parent, key, false)
	return *foretold
}

// element returns the field for the i-th item of a list.
func (l *layout) element(list *field, i int) *field {
	var digits [20]byte
	return l.find(list, strconv.AppendInt(digits[:0], int64(i), 10), true)
}

// renamed returns the field under one of f's former keys if only that has a use, and else f.
func (l *layout) renamed(parent, f *field, formerKeys [][]byte) *field {
	isNamed := func(f *field) bool {
		return f.feature >= 0 || f.branch || slices.ContainsFunc(f.uses, func(u use) bool { return u.rank >= named })
	}
	for _, key := range formerKeys {
		if former := l.find(parent, key, false); !isNamed(f) && isNamed(former) {
			return former
		}
	}
	return f
}

func (l *layout) column(name string) *field { return l.find(l.begin(), []byte(name), false) }

func (l *layout) find(parent *field, key []byte, isIndex bool) *field {
	if f := parent.children[string(key)]; f != nil {
		return f
	}
	if len(parent.path)+len(key) > maxPathLength {
		return &field{feature: -1}
	}
	f := &field{key: string(key), depth: parent.depth + 1, held: parent.held, indexed: parent.indexed || isIndex, feature: -1}
	f.path, f.name = joinPath(parent.path, f.key), joinPath(parent.name, f.key)
	l.assign(f, parent)
	if parent.children == nil {
		parent.children = map[string]*field{}
	}
	parent.children[f.key] = f
	l.fields++
	return f
}

// item returns the field that stands for each reading at f.
func (l *layout) item(f *field) *field {
	if f.items == nil {
		f.items = &field{path: f.path, held: f.held || f.holder || l.readings == "", feature: -1, wanted: true}
	}
	return f.items
}

func joinPath(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

// assign works out what f is for.
func (l *layout) assign(f, parent *field) {
	if l.readings == "" {
		f.lists = f.depth == 1 && isListName(f.key)
	} else {
		f.holder = f.path == l.readings
		f.lists = f.holder || isAncestor(f.path, l.readings)
	}
	for _, name := range []string{f.name, f.path} {
		if i, ok := l.features[name]; ok && !l.single && (f.held || !l.declared) {
			f.feature = i
		}
	}
	for slot, s := range l.slots {
		if rank := l.rank(f, parent, slot, s); rank > 0 {
			f.uses = append(f.uses, use{slot, rank})
		}
	}
	f.plain = f.feature >= 0 && len(f.uses) == 0 && !l.surveying && !l.hasMarkers
	f.branch = f.lists || l.namesBelow(f)
	f.wanted = l.surveying || f.feature >= 0 || len(f.uses) > 0 || f.branch || l.guessesBelow(f)
}

// rank tells how well f suits a slot: 0 for not at all.
func (l *layout) rank(f, parent *field, slot int, s selector) int {
	switch {
	case s.kafka || s.path == None || l.declared && f.held && slot < labelSlot:
		return 0
	case s.path == f.path || s.path == f.name:
		return named + 1
	case s.path != "":
		if strings.EqualFold(s.path, f.path) || strings.EqualFold(s.path, f.name) {
			return named
		}
	case f.feature >= 0 || f.indexed || f.depth > maxGuessDepth:
	case slot == idSlot:
		return max(IDRank(f.key), IDRank(parent.key+"_"+f.key)) * (maxGuessDepth + 1 - f.depth)
	case slot == timeSlot && TimeRank(f.key) > 0:
		return TimeRank(f.key) + len(timeNames)*(maxGuessDepth-f.depth)
	case slot == dateSlot && l.slots[timeSlot].path == "" && plainName(f.key) == "date":
		return maxGuessDepth + 1 - f.depth
	}
	return 0
}

// maxGuessDepth is how deep a field may lie and be taken for the id or the time by its name.
const maxGuessDepth = 3

func (l *layout) guessesBelow(f *field) bool {
	return (l.slots[idSlot].path == "" || l.slots[timeSlot].path == "") && !f.indexed && f.depth < maxGuessDepth
}

// namesBelow reports whether a feature or a setting names a field within f.
func (l *layout) namesBelow(f *field) bool {
	below := func(path string) bool { return isAncestor(f.path, path) || isAncestor(f.name, path) }
	for name := range l.features {
		if below(name) {
			return true
		}
	}
	for _, s := range l.slots {
		if below(s.path) {
			return true
		}
	}
	return false
}

func isAncestor(ancestor, path string) bool {
	return len(path) > len(ancestor) && path[len(ancestor)] == '.' && strings.EqualFold(path[:len(ancestor)], ancestor)
}
