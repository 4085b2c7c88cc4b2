rloracle_test(approximation approximation cases sampling)
