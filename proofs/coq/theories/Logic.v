(* The kernel's axioms, built-in operations and rules, as theorems about Coq's reals. *)
Require Import Reals Lra Lia Classical.
From MWU Require Import Definitions.
Open Scope R_scope.
Local Notation sig_not_dec := ClassicalDedekindReals.sig_not_dec.

(* The axioms. *)

Lemma axiom_ln_product x y : x > 0 /\ y > 0 -> ln (x * y) = ln x + ln y.
Proof. intros []; now apply ln_mult. Qed.

Lemma axiom_ln_tangent x : x > 0 -> ln x <= x - 1.
Proof. intros H; generalize (exp_ineq1_le (ln x)); rewrite exp_ln; lra. Qed.

Lemma axiom_exp_inverse x : exp x > 0 /\ ln (exp x) = x.
Proof. split; [apply exp_pos | apply ln_exp]. Qed.

(* The built-in operations. *)

Lemma about_choose (P : Prop) (a b : R) : P /\ choose P a b = a \/ ~ P /\ choose P a b = b.
Proof. unfold choose; destruct (sig_not_dec P) as [H | H]; [apply NNPP in H |]; auto. Qed.

Lemma about_abs a : a >= 0 /\ Rabs a = a \/ a < 0 /\ Rabs a = - a.
Proof. unfold Rabs; destruct (Rcase_abs a); lra. Qed.

Lemma about_reciprocal a : a = 0 \/ a * / a = 1.
Proof. destruct (Req_dec a 0); [left | right; field]; assumption. Qed.

Lemma about_sqrt a : a >= 0 -> sqrt a >= 0 /\ sqrt a * sqrt a = a.
Proof. split; [apply Rle_ge, sqrt_pos | apply sqrt_sqrt; lra]. Qed.

Lemma about_floor a : a >= 0 -> INR (floor a) <= a /\ a < INR (floor a) + 1.
Proof.
  intros H; destruct (base_Int_part a).
  assert (-1 < Int_part a)%Z by (apply lt_IZR; lra).
  unfold floor; rewrite INR_IZR_INZ, Z2Nat.id; [lra | lia].
Qed.

Lemma about_natural {k x} : INR k = x -> x = 0 \/ x >= 1.
Proof. intros <-; destruct k; [now left | rewrite S_INR; generalize (pos_INR k); lra]. Qed.

(* Examples need numbers: 64 times the bounds on the logarithm of a 64th root. *)

Lemma ln_at_most r x : r > 0 /\ x > 0 /\ x <= r ^ 64 -> ln x <= 64 * (r - 1).
Proof.
  intros (Hr & Hx & H); generalize (axiom_ln_tangent r Hr) (ln_pow r Hr 64).
  rewrite INR_IZR_INZ; simpl Z.of_nat.
  destruct H as [H | ->]; [apply (ln_increasing _ _ Hx) in H |]; lra.
Qed.

Lemma ln_at_least r x : r > 0 /\ r ^ 64 <= x -> ln x >= 64 * (1 - 1 / r).
Proof.
  intros (Hr & H); generalize (axiom_ln_tangent _ (Rinv_0_lt_compat r Hr)) (ln_pow r Hr 64).
  rewrite ln_Rinv, INR_IZR_INZ by assumption; simpl Z.of_nat.
  destruct H as [H | <-]; [apply (ln_increasing _ _ (pow_lt r 64 Hr)) in H |]; lra.
Qed.

(* Unequal whole numbers are at least 1 apart. *)

Inductive whole : R -> Prop := whole_integer z : whole (IZR z).

Lemma about_whole x y : whole x -> whole y -> x + 1 <= y \/ x = y \/ y + 1 <= x.
Proof.
  intros [a] [b]; rewrite <- !plus_IZR.
  assert (a + 1 <= b \/ a = b \/ b + 1 <= a)%Z as [H | [-> | H]] by lia; auto using IZR_le.
Qed.

Lemma whole_natural k : whole (INR k).
Proof. now rewrite INR_IZR_INZ. Qed.
Lemma whole_plus x y : whole x -> whole y -> whole (x + y).
Proof. intros [] []; now rewrite <- plus_IZR. Qed.
Lemma whole_times x y : whole x -> whole y -> whole (x * y).
Proof. intros [] []; now rewrite <- mult_IZR. Qed.
Lemma whole_opposite x : whole x -> whole (- x).
Proof. intros []; now rewrite <- opp_IZR. Qed.
Lemma whole_abs x : whole x -> whole (Rabs x).
Proof. intros []; now rewrite <- abs_IZR. Qed.
Lemma whole_power x k : whole x -> whole (x ^ k).
Proof. intros []; now rewrite pow_IZR. Qed.
Lemma whole_choose P x y : whole x -> whole y -> whole (choose P x y).
Proof. unfold choose; now destruct (sig_not_dec P). Qed.
Lemma whole_sum n f : (forall j, whole (f j)) -> whole (sum n f).
Proof. intros H; induction n; [constructor | now apply whole_plus]. Qed.

Ltac head_of term := lazymatch term with ?f _ => head_of f | _ => term end.

Ltac whole_parts :=
  cbv beta;
  lazymatch goal with |- whole ?x =>
    lazymatch x with
    | IZR _ => apply whole_integer
    | INR _ => apply whole_natural
    | _ + _ => apply whole_plus
    | _ * _ => apply whole_times
    | - _ => apply whole_opposite
    | Rabs _ => apply whole_abs
    | _ ^ _ => apply whole_power
    | choose _ _ _ => apply whole_choose
    | sum _ _ => apply whole_sum; intro
    | _ => let defined := head_of x in progress unfold defined
    end
  end.

Ltac is_whole := solve [repeat whole_parts].

(* The kernel has one kind of number, so where Coq substitutes and gets INR (k + 1), it gets
   INR k + 1. The tactic `same` shows two such terms to be equal. *)

Lemma real_numeral p : INR (Z.to_nat (Zpos p)) = IZR (Zpos p).
Proof. now rewrite INR_IZR_INZ, Z2Nat.id. Qed.
Lemma real_plus a b x y : INR a = x -> INR b = y -> INR (a + b) = x + y.
Proof. intros <- <-; apply plus_INR. Qed.
Lemma real_times a b x y : INR a = x -> INR b = y -> INR (a * b) = x * y.
Proof. intros <- <-; apply mult_INR. Qed.
Lemma real_power a k x : INR a = x -> INR (a ^ k) = x ^ k.
Proof. intros <-; apply pow_INR. Qed.
Lemma real_abs a x : INR a = x -> INR a = Rabs x.
Proof. intros <-; now rewrite Rabs_pos_eq by apply pos_INR. Qed.
Lemma real_choose P Q a b x y :
  P = Q -> INR a = x -> INR b = y -> INR (choose P a b) = choose Q x y.
Proof. intros <-; unfold choose; now destruct (sig_not_dec P). Qed.
Lemma real_sum n m f g : n = m -> (forall j, INR (f j) = g j) -> INR (nat_sum n f) = sum m g.
Proof. intros <- H; induction n; [reflexivity | now apply real_plus]. Qed.

Lemma same_sum n m f g : n = m -> (forall j, f j = g j) -> sum n f = sum m g.
Proof. intros <- H; induction n; simpl; congruence. Qed.
Lemma same_nat_sum n m f g : n = m -> (forall j, f j = g j) -> nat_sum n f = nat_sum m g.
Proof. intros <- H; induction n; simpl; congruence. Qed.
Lemma same_opposite x y : x = y -> -1 * x = - y.
Proof. lra. Qed.
Lemma same_implication (P Q P' Q' : Prop) : P = P' -> Q = Q' -> (P -> Q) = (P' -> Q') :> Prop.
Proof. now intros <- <-. Qed.
Lemma same_application {A B} {f g : A -> B} {a b} : f = g -> a = b -> f a = g b.
Proof. now intros <- <-. Qed.
Lemma same_natural {a b x y} : INR a = x -> INR b = y -> x = y -> a = b.
Proof. intros <- <-; apply INR_eq. Qed.

Ltac same_parts :=
  lazymatch goal with
  | |- ?a = ?a => reflexivity
  | |- INR _ = INR _ => apply f_equal
  | |- INR (Z.to_nat _) = IZR _ => apply real_numeral
  | |- INR _ = IZR _ => apply INR_IZR_INZ
  | |- INR _ = _ + _ => apply real_plus
  | |- INR _ = _ * _ => apply real_times
  | |- INR _ = _ ^ _ => apply real_power
  | |- INR _ = Rabs _ => apply real_abs
  | |- INR _ = choose _ _ _ => apply real_choose
  | |- INR _ = sum _ _ => apply real_sum; [| intro; cbv beta]
  | |- INR _ = _ => fail "the terms differ"
  | |- _ = INR _ => symmetry
  | |- IZR _ = _ => clear; lra
  | |- _ = IZR _ => clear; lra
  | |- -1 * _ = - _ => apply same_opposite
  | |- - _ = -1 * _ => symmetry
  | |- sum _ _ = _ => apply same_sum; [| intro; cbv beta]
  | |- nat_sum _ _ = _ => apply same_nat_sum; [| intro; cbv beta]
  | |- (_ -> _) = _ => apply same_implication
  | |- ?f ?a = ?g ?b => refine (@same_application _ _ f g a b _ _)
  end.

Ltac same :=
  cbv beta iota delta [Rminus Rdiv Q2R QArith_base.Qnum QArith_base.Qden];
  solve [repeat same_parts].

Lemma along {P Q : Prop} : P -> P = Q -> Q.
Proof. now intros H <-. Qed.

(* Statements compare natural numbers as such, and the kernel compares them as reals. *)

Lemma real_lt a b : (a < b)%nat <-> INR a < INR b.
Proof. split; [apply lt_INR | apply INR_lt]. Qed.
Lemma real_le a b : (a <= b)%nat <-> INR a <= INR b.
Proof. split; [apply le_INR | apply INR_le]. Qed.
Lemma real_gt a b : (a > b)%nat <-> INR a > INR b.
Proof. apply real_lt. Qed.
Lemma real_ge a b : (a >= b)%nat <-> INR a >= INR b.
Proof. unfold ge; rewrite real_le; lra. Qed.
Lemma real_eq a b : a = b <-> INR a = INR b.
Proof. split; [apply f_equal | apply INR_eq]. Qed.

Lemma alike_same (P Q : Prop) : P = Q -> P <-> Q.
Proof. now intros <-. Qed.
Lemma alike_parts (join : Prop -> Prop -> Prop) P Q P' Q' :
  join = and \/ join = or \/ join = (fun A B => A -> B) ->
  P <-> P' -> Q <-> Q' -> join P Q <-> join P' Q'.
Proof. intros [-> | [-> | ->]]; tauto. Qed.

(* The statement's formula is on the left, and the kernel's on the right. *)
Ltac alike :=
  cbv beta;
  lazymatch goal with |- ?stated <-> _ =>
    let through lemma := (refine (iff_trans (lemma _ _) _); apply alike_same; same) in
    lazymatch stated with
    | _ /\ _ => apply (alike_parts and); [auto | alike | alike]
    | _ \/ _ => apply (alike_parts or); [auto | alike | alike]
    | _ -> _ => apply (alike_parts (fun A B => A -> B)); [auto | alike | alike]
    | ~ _ => apply not_iff_compat; alike
    | (_ < _)%nat => through real_lt
    | (_ <= _)%nat => through real_le
    | (_ > _)%nat => through real_gt
    | (_ >= _)%nat => through real_ge
    | @eq nat _ _ => through real_eq
    | _ => apply alike_same; same
    end
  end.

Lemma from_stated {P Q : Prop} : P -> P <-> Q -> Q.
Proof. tauto. Qed.
Lemma to_stated {P Q : Prop} : Q -> P <-> Q -> P.
Proof. tauto. Qed.

(* Coq is to look at what is expected first, so that `same` and `alike` see both sides. *)
Arguments along {P Q} & _ _.
Arguments from_stated {P Q} & _ _.
Arguments to_stated {P Q} & _ _.
Arguments conj {A B} & _ _.

(* The rules that Coq's logic does not already have in the same form. *)

Lemma by_induction (P : nat -> Prop) : P O -> (forall k, P k -> P (k + 1)%nat) -> forall k, P k.
Proof. intros base onward k; induction k; [| rewrite <- Nat.add_1_r]; auto. Qed.

Lemma at_successor (f : nat -> R) k x : f (S k) = x -> f (k + 1)%nat = x.
Proof. now rewrite Nat.add_1_r. Qed.

Lemma sum_successor k f : sum (k + 1) f = sum k f + f k.
Proof. now rewrite Nat.add_1_r. Qed.
