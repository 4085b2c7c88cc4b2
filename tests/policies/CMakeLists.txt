rloracle_test(policies policies judge)
