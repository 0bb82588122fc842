package history

import (
	"cmp"
	"slices"

	"escalier/clustering"
	"escalier/internal/pipeline"
	"escalier/schemas"
)

// A Life is an unbroken run of windows in which a cluster was live. One that returns has several.
type Life struct {
	ID       clustering.ClusterID `json:"id"`
	First    int64                `json:"first"`
	Last     int64                `json:"last"`
	Readings int64                `json:"readings"`
	// Center is that of the last window.
	Center Numbers `json:"center"`
}

// A Link joins a parent to a child in a split or a merge.
type Link struct {
	Window int64 `json:"window"`
	Split  bool  `json:"split"`
	Parent int64 `json:"parent"`
	Child  int64 `json:"child"`
}

type lives struct {
	all []*Life
	// newest holds each cluster's last life.
	newest map[clustering.ClusterID]*Life
	links  []Link
}

func (l *lives) add(window *pipeline.Closed, limits Limits) {
	limit := Rows(limits.Lives, len(window.Features))
	if l.newest == nil {
		l.reindex()
	}
	for _, cluster := range window.Clusters[:min(len(window.Clusters), limit)] {
		life := l.newest[cluster.ID]
		if life == nil || life.Last < window.Number-1 {
			life = &Life{ID: cluster.ID, First: window.Number}
			l.all, l.newest[cluster.ID] = append(l.all, life), life
		}
		life.Last, life.Center = window.Number, append(life.Center[:0], cluster.Center...)
		life.Readings += int64(cluster.Size)
	}
	for i := range window.Events {
		l.link(&window.Events[i])
	}
	l.links = l.links[max(0, len(l.links)-2*limit):]
	if len(l.all) > limit+limit/4 {
		l.trim(window.Number, limit, limits.Whole)
	}
}

func (l *lives) link(event *schemas.Event) {
	for _, parent := range event.Parents {
		for _, child := range event.Children {
			if parent != child {
				l.links = append(l.links, Link{event.Window, event.Type == schemas.ClusterSplit, parent, child})
			}
		}
	}
}

// trim keeps the lives that go on and then the longest. Unless whole, an old one counts for less.
func (l *lives) trim(now int64, limit int, whole bool) {
	cost := func(life *Life) float64 {
		age := now - life.Last
		if whole {
			age = min(age, 1)
		}
		return float64(age) / float64(life.Last-life.First+1)
	}
	slices.SortStableFunc(l.all, func(a, b *Life) int { return cmp.Compare(cost(a), cost(b)) })
	l.all = slices.Delete(l.all, limit, len(l.all))
	slices.SortStableFunc(l.all, func(a, b *Life) int { return cmp.Compare(a.First, b.First) })
	l.reindex()
}

// rewind forgets the windows from this one on.
func (l *lives) rewind(window int64) {
	l.all = slices.DeleteFunc(l.all, func(life *Life) bool { return life.First >= window })
	l.links = slices.DeleteFunc(l.links, func(link Link) bool { return link.Window >= window })
	for _, life := range l.all {
		life.Last = min(life.Last, window-1)
	}
	l.reindex()
}

func (l *lives) reindex() {
	l.newest = make(map[clustering.ClusterID]*Life, len(l.all))
	for _, life := range l.all {
		l.newest[life.ID] = life
	}
}

func (l *lives) copy() []Life {
	all := make([]Life, len(l.all))
	for i, life := range l.all {
		all[i] = *life
		all[i].Center = slices.Clone(life.Center)
	}
	return all
}
