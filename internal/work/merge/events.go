package merge

// LandsOnParent is an issue that is about to land on the branch of the issue Parent.
type LandsOnParent struct{ Key, Parent, Branch string }

// HandedOver is an issue that was stacked on Parent, and has got its base.
type HandedOver struct{ Key, Parent, Base string }

// AttemptsStay are the other attempts at an issue that has landed.
type AttemptsStay struct{ Keys []string }

// LandWithoutWork asks whether to land the commits alone. A warning has listed the uncommitted work.
type LandWithoutWork struct{}

// ChangeParent asks whether to land an issue on the branch of another.
type ChangeParent struct{ Key, Parent string }

// LandOnGuess asks whether to land an issue whose base is gone on the usual one, with commits of the former.
type LandOnGuess struct{ Base string }

// TrashAttempts asks whether to remove the other attempts at an issue that has landed.
type TrashAttempts struct{ Keys []string }
