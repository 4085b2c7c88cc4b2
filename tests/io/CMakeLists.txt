rloracle_test(io io)
