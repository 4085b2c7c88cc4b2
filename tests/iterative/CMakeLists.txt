rloracle_test(iterative iterative)
