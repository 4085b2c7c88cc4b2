rloracle_test(rules rules)
