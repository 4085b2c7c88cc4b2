rloracle_test(core core)
