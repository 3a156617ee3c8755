Require Import Reals.
Open Scope R_scope.

(* The numbers are Coq's own, and so are ln, exp, sqrt and Rabs. INR k is k as a real. *)

Notation "x ≤ y" := (le x y) (at level 70, only parsing) : nat_scope.
Notation "x ≥ y" := (ge x y) (at level 70, only parsing) : nat_scope.
Notation "x ≤ y" := (Rle x y) (at level 70, only parsing) : R_scope.
Notation "x ≥ y" := (Rge x y) (at level 70, only parsing) : R_scope.

(* f 0 + ... + f (n - 1) *)
Fixpoint sum (n : nat) (f : nat -> R) : R :=
  match n with O => 0 | S k => sum k f + f k end.
Fixpoint nat_sum (n : nat) (f : nat -> nat) : nat :=
  match n with O => O | S k => (nat_sum k f + f k)%nat end.

Definition choose {A : Type} (P : Prop) (a b : A) : A :=
  if ClassicalDedekindReals.sig_not_dec P then a else b.
Notation "'If' P 'then' a 'else' b" := (choose P a b) (at level 200).

Definition floor (x : R) : nat := Z.to_nat (Int_part x).
