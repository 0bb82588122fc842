//go:build integration && !linux

package kafkatest

import "syscall"

// dieWithParent has no equivalent outside Linux.
var dieWithParent *syscall.SysProcAttr
