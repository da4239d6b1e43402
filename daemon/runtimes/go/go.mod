module benchd-go

go 1.19
