(* What certificates are made of: signs of polynomials, their sums and their products. *)
Require Import Reals Lra.
Open Scope R_scope.

Inductive sign := Positive | Nonnegative | Zero.

Definition signed (s : sign) (x : R) : Prop :=
  match s with Positive => 0 < x | Nonnegative => 0 <= x | Zero => x = 0 end.

Definition product_sign (s t : sign) : sign :=
  match s, t with
  | Zero, _ | _, Zero => Zero
  | Positive, Positive => Positive
  | _, _ => Nonnegative
  end.

Definition sum_sign (s t : sign) : sign :=
  match s, t with
  | Positive, _ | _, Positive => Positive
  | Zero, Zero => Zero
  | _, _ => Nonnegative
  end.

(* lra takes each monomial for an unknown of its own. *)
Ltac linear := clear; cbv [signed product_sign sum_sign]; lra.

Section Comparisons.
  Context {a b : R}.
  Lemma from_lt : a < b -> signed Positive (b - a). Proof. linear. Qed.
  Lemma from_le : a <= b -> signed Nonnegative (b - a). Proof. linear. Qed.
  Lemma from_gt : a > b -> signed Positive (a - b). Proof. linear. Qed.
  Lemma from_ge : a >= b -> signed Nonnegative (a - b). Proof. linear. Qed.
  Lemma from_eq : a = b -> signed Zero (a - b). Proof. linear. Qed.
  Lemma from_not_lt : ~ a < b -> signed Nonnegative (a - b). Proof. linear. Qed.
  Lemma from_not_le : ~ a <= b -> signed Positive (a - b). Proof. linear. Qed.
  Lemma from_not_gt : ~ a > b -> signed Nonnegative (b - a). Proof. linear. Qed.
  Lemma from_not_ge : ~ a >= b -> signed Positive (b - a). Proof. linear. Qed.
  Lemma from_not_ne : ~ a <> b -> signed Zero (a - b). Proof. linear. Qed.
  Lemma apart : a <> b -> a < b \/ a > b. Proof. linear. Qed.
End Comparisons.

Lemma signed_times {s t a b} : signed s a -> signed t b -> signed (product_sign s t) (a * b).
Proof. destruct s, t; simpl; intros; subst; nra. Qed.

Lemma signed_plus {s t a b} : signed s a -> signed t b -> signed (sum_sign s t) (a + b).
Proof. destruct s, t; linear. Qed.

Lemma signed_multiple m {a} : signed Zero a -> signed Zero (m * a).
Proof. simpl; intros ->; ring. Qed.

Lemma signed_square a : signed Nonnegative (a * a).
Proof. apply Rle_0_sqr. Qed.

Lemma signed_constant p q : signed Positive (IZR (Zpos p) / IZR (Zpos q)).
Proof. now apply Rdiv_lt_0_compat; apply IZR_lt. Qed.

Lemma signed_cases a : signed Positive a \/ signed Zero a \/ signed Positive (- a).
Proof. linear. Qed.
