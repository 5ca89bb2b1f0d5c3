% Sequential planning over finite-domain variables, for incremental solving by asp_planner.py.
%
% init(V,X), goal(V,X), mutex(G,V,X)     the task; derived(V) marks variables set by rules
% cost(O,C), pre(O,V,X), ban(O,V,X)      an operator, and the values that it needs or cannot have
% post(O,V,X)                            its plain effects
% effect(O,E,V,X), when(E,V,X)           its conditional effects
% rule(R,V), when(R,V,X)                 a rule that makes V 1

#defined derived/1. #defined mutex/3. #defined ban/3. #defined pre/3. #defined post/3.
#defined effect/4. #defined when/3. #defined rule/2. #defined cost/2.

variable(V) :- init(V,_).
group(G) :- mutex(G,_,_).
holds(V,X,0) :- init(V,X).
#show occurs/2.

#program state(t).
holds(V,1,t) :- rule(R,V); holds(W,Y,t) : when(R,W,Y).
holds(V,0,t) :- derived(V), not holds(V,1,t).
#external query(t).
:- query(t), goal(V,X), not holds(V,X,t).

#program step(t).
% Preconditions stand in the body, so the grounder leaves out what cannot be reached by step t.
{ occurs(O,t) } :- cost(O,_); holds(V,X,t-1) : pre(O,V,X); not holds(V,X,t-1) : ban(O,V,X).
:- not 1 { occurs(O,t) } 1.
set(V,X,t) :- occurs(O,t), post(O,V,X).
set(V,X,t) :- occurs(O,t), effect(O,E,V,X); holds(W,Y,t-1) : when(E,W,Y).
% A value is set or kept. Said with choices, this solves faster than with inertia by default.
{ holds(V,X,t) } :- set(V,X,t).
{ holds(V,X,t) } :- holds(V,X,t-1), variable(V).
:- set(V,X,t), not holds(V,X,t).
:- variable(V), not 1 { holds(V,X,t) } 1.
:- group(G), 2 { holds(V,X,t) : mutex(G,V,X) }.

#program paid(t).
paid(C,t) :- occurs(O,t), cost(O,C).

#program loop_free(t).
% Without this, moves that cost nothing could lengthen a plan for ever.
differs(U,t) :- U = 0..t-1, holds(V,X,t), variable(V), not holds(V,X,U).
:- U = 0..t-1, not differs(U,t).

#program suffix(t).
% Any longer plan goes on from step t to the goal, and so it does with deletes ignored.
#external longer(t).
reached(V,X,t) :- longer(t), holds(V,X,t).
reached(V,0..1,t) :- longer(t), derived(V).
{ uses(O,t) } :- longer(t), cost(O,_); reached(V,X,t) : pre(O,V,X).
reached(V,X,t) :- uses(O,t), post(O,V,X).
reached(V,X,t) :- uses(O,t), effect(O,_,V,X).
:- longer(t), goal(V,X), not reached(V,X,t).

#program cheaper(t,b).
:- #sum { C,U : paid(C,U); C,O,rest : uses(O,t), cost(O,C) } >= b.
