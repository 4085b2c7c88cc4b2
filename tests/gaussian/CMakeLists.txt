rloracle_test(gaussian judge)
