rloracle_test(mutants judge cases)
