% Who is mortal? Try: mempoison kb query 'mortal(X)' --file examples/mortals.pl --proof
mortal(X) :- man(X).
mortal(X) :- woman(X).

man(socrates).
woman(hypathia).
