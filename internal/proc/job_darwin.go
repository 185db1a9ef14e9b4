package proc

import "time"

// StartTime is when the process began.
func (id ID) StartTime() time.Time { return time.Unix(0, int64(id.Started)) }
