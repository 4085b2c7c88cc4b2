rloracle_test(cases cases)
