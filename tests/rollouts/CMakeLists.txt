rloracle_test(rollouts judge)
