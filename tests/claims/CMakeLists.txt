rloracle_test(claims claims)
