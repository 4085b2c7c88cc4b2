rloracle_test(statistics statistics)
