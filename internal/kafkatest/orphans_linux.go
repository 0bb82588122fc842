//go:build integration

package kafkatest

import "syscall"

// dieWithParent keeps a test that panics or times out from leaving brokers behind.
var dieWithParent = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
