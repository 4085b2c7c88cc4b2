rloracle_test(linear linear)
