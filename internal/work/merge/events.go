package merge

// LandsOnParent is an issue that is about to land on the branch of the issue Parent.
type LandsOnParent struct{ Key, Parent, Branch string }

// HandedOver is an issue that was stacked on Parent, and has got its base.
type HandedOver struct{ Key, Parent, Base string }

// AttemptsStay are the other attempts at an issue that has landed.
type AttemptsStay struct{ Keys []string }

// MergeWithoutWork asks whether to land the commits alone. A warning has listed the uncommitted work.
type MergeWithoutWork struct{}

// MergeIntoParent asks whether to land an issue on the branch of another.
type MergeIntoParent struct{ Key, Parent string }

// MergeOntoGuess asks whether to land an issue whose base is gone on the usual one, with commits of the former.
type MergeOntoGuess struct{ Base string }

// TrashAttempts asks whether to remove the other attempts at an issue that has landed.
type TrashAttempts struct{ Keys []string }
