rloracle_test(solve solve)
