from olaf_cli.main import main

raise SystemExit(main())
