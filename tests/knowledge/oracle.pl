% Reads case(File, Queries) terms from standard input, and prints one JSON line for each.
% A query is q(Goal, Ours): Ours are solutions as mempoison wrote them, to be read back here.
:- use_module(library(http/json)).
:- initialization(main, main).

main :-
    forall(member(S, [user_input, user_output]), set_stream(S, encoding(utf8))),
    style_check(-singleton), style_check(-discontiguous), style_check(-no_effect),
    repeat,
    read(Case),
    (   Case = case(File, Queries)
    ->  load_files(File:File, [encoding(utf8)]),
        maplist(report(File), Queries, Reports),
        json_write(user_output, Reports, [width(0)]), nl,
        abolish_all_tables,
        fail
    ;   !
    ).

report(Module, q(Text, Ours), _{solutions: Trees, read_back: Read}) :-
    term_string(Goal, Text, [variable_names(Names)]),
    maplist(arg(2), Names, Variables),
    setup_call_cleanup(
        set_prolog_flag(occurs_check, true),
        findall(Variables, Module:Goal, Solutions),
        set_prolog_flag(occurs_check, false)),
    maplist(trees, Solutions, Trees),
    maplist(term_string, Terms, Ours),
    maplist(trees, Terms, Read).

trees(Values, Trees) :- numbervars(Values, 0, _), maplist(tree, Values, Trees).

tree('$VAR'(N), ["var", N]) :- !.
tree([], ["nil"]) :- !.
tree(X, ["atom", S]) :- atom(X), !, atom_string(X, S).
tree(X, ["string", X]) :- string(X), !.
tree(X, ["int", X]) :- integer(X), !.
tree(X, ["float", X]) :- float(X), !.
tree(X, ["compound", S|Trees]) :-
    compound_name_arguments(X, Name, Args), atom_string(Name, S), maplist(tree, Args, Trees).
