rloracle_test(mutants evidence)
